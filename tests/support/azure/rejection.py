"""An error as Azure DevOps sends it."""


class Rejected(Exception):
    def __init__(self, status, message, kind="VssServiceException", **properties):
        super().__init__(message)
        self.status = status
        self.body = {"$id": "1", "innerException": None, "message": message, "typeKey": kind, "errorCode": 0}
        if properties:
            self.body["customProperties"] = properties
