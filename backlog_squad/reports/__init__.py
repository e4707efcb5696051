"""The HTML report and the exports of a run."""
