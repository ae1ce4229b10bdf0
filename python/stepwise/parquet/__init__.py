"""The Parquet files of LeRobot data sets, read and written for the C library."""
