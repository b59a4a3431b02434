FROM python:3.11-slim

# RDKit's drawing code links against these.
RUN apt-get update && apt-get install -y --no-install-recommends libexpat1 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt /source && rm -rf /source \
    && useradd --create-home chemist && install -d -o chemist /data

USER chemist
ENV RXNSCOPE_HOME=/data
# Compiles the numba kernels now, so that the first launch does not.
RUN rxnscope search 'CCO>>CC=O' -k 1
VOLUME /data
EXPOSE 8501
ENTRYPOINT ["rxnscope"]
# Inside a container the app must listen on every interface; publish its port to loopback only.
CMD ["app", "--no-browser", "--port", "8501", "--address", "0.0.0.0"]
