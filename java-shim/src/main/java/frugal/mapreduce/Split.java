package frugal.mapreduce;

/** A stretch of one of the job's files. The ResourceManager is told numbers, and no path. */
final class Split {
  int file;
  long start;
  long length;
  String[] hosts;
  boolean compressed;
}
