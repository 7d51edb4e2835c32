/**
 * A real ResourceManager, under any scheduler, with scripted nodes and application masters.
 *
 * <p>Start at {@link frugal.kit.replay.Cluster}. All times are seconds of cluster time, which
 * passes {@link frugal.kit.replay.Setup#speedup} times faster than the wall clock.
 */
package frugal.kit.replay;
