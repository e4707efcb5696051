FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 BACKLOG_SQUAD_HOME=/data
WORKDIR /app

COPY requirements.txt constraints.txt ./
RUN pip install --no-cache-dir -r requirements.txt -c constraints.txt

COPY workflow.py config.py tools.py ./
COPY agents agents
COPY backlog_squad backlog_squad
COPY specs specs

RUN useradd --create-home --uid 1000 squad && install -d -o squad -g squad -m 700 /data
USER squad

CMD ["python", "workflow.py", "--help"]
