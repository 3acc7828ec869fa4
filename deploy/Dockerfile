# From the project's root: docker build -f deploy/Dockerfile -t aifriends .
FROM python:3.11-slim-bookworm AS build
# mysqlclient has no Linux wheel.
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev libmariadb-dev pkg-config \
    && pip install --no-cache-dir uv==0.14.0
ENV VIRTUAL_ENV=/opt/aifriends UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
COPY pyproject.toml uv.lock ./
RUN uv venv "$VIRTUAL_ENV" \
    && uv export --quiet --frozen --no-dev --no-emit-project --extra mysql --output-file /tmp/locked.txt \
    && uv pip install --require-hashes --requirements /tmp/locked.txt
COPY . .
RUN uv pip install --no-deps . && uv pip check

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 libmariadb3 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home aifriends \
    && install -d -o aifriends -g aifriends -m 700 /data /cache
COPY --from=build /opt/aifriends /opt/aifriends
ENV PATH=/opt/aifriends/bin:$PATH PYTHONUNBUFFERED=1 AIFRIENDS_DATA_DIR=/data XDG_CACHE_HOME=/cache
USER 10001
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 8000
# The first start downloads the models.
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["aifriends"]
CMD ["serve", "--host", "0.0.0.0"]
