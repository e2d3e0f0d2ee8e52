FROM python:3.11-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.txt /src \
    && useradd --create-home labelpond \
    && install -d -o labelpond -m 700 /data

USER labelpond
# The installed package is read-only, so compiled code is cached with the data.
ENV LABELPOND_HOME=/data NUMBA_CACHE_DIR=/data/compiled
RUN python -m labelpond.precompile
VOLUME /data
EXPOSE 8000
CMD ["labelpond", "serve", "--host", "0.0.0.0"]
