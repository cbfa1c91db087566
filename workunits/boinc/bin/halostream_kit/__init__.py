"""What deploy, halostream_submit, halostream_store and halostream_collect run. It needs only Python 3.9."""
