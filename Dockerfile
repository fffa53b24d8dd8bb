FROM python:3.15 AS build
WORKDIR /src
COPY requirements.lock requirements-dev.lock ./
# The full image has a compiler, which pycld2 needs. The second lock file pins the PostgreSQL and S3 extras.
RUN python -m venv /opt/mandram \
    && /opt/mandram/bin/pip install --no-cache-dir -r requirements.lock -c requirements-dev.lock \
        psycopg psycopg-binary django-storages boto3
COPY . .
RUN /opt/mandram/bin/pip install --no-cache-dir --no-deps .

FROM python:3.15-slim
COPY --from=build /opt/mandram /opt/mandram
RUN useradd --system mandram && install -d -o mandram -m 700 /data
ENV PATH=/opt/mandram/bin:$PATH MANDRAM_HOME=/data
USER mandram
VOLUME /data
EXPOSE 8000
CMD ["mandram", "serve", "--host", "0.0.0.0"]
