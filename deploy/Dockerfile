# From the top of the checkout: docker build --file deploy/Dockerfile --tag menshen .
FROM python:3.14-slim AS build
COPY . /src
RUN python -m venv /opt/menshen && /opt/menshen/bin/pip install --no-cache-dir /src

FROM python:3.14-slim
COPY --from=build /opt/menshen /opt/menshen
ENV PATH=/opt/menshen/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    MENSHEN_HOME=/var/lib/menshen
RUN useradd --uid 10001 --user-group --no-create-home --home-dir $MENSHEN_HOME menshen \
    && install --directory --owner=menshen --group=menshen --mode=700 $MENSHEN_HOME
USER 10001:10001
WORKDIR $MENSHEN_HOME
# Every command makes a key and a database if it has none, and an image must carry neither.
RUN menshen warm_up --classifier && rm secret_key menshen.sqlite3*
EXPOSE 8000
ENTRYPOINT ["menshen"]
CMD ["web", "--host", "0.0.0.0"]
