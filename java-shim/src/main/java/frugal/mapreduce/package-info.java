/**
 * The hook that tunes a MapReduce job as it is submitted. It runs in the job's client, needs no
 * native library and decides nothing: it posts {@link frugal.mapreduce.JobFacts} to the
 * ResourceManager, and applies the {@link frugal.mapreduce.Advice} that comes back.
 */
package frugal.mapreduce;
