FROM python:3.15-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --create-home rankweb \
    && install -d -o rankweb -m 700 /data
USER rankweb
ENV RANKWEB_HOME=/data NUMBA_CACHE_DIR=/data/kernels PYTHONUNBUFFERED=1
ENTRYPOINT ["rankweb"]
