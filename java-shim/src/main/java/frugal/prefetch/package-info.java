/**
 * Runs in a map: fetches the blocks that are on other nodes while the map computes.
 *
 * <p>The job hook ships this package alone with the job, so it may use only Hadoop and the JDK.
 */
package frugal.prefetch;
