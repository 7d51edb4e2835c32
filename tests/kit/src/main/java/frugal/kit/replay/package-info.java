/**
 * A real ResourceManager, under any scheduler, with scripted nodes and application masters.
 *
 * <p>Start at {@link frugal.replay.Cluster}. All times are seconds of cluster time, which passes
 * {@link frugal.replay.Setup#speedup} times faster than the wall clock.
 */
package frugal.replay;
