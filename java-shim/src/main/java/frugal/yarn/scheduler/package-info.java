/**
 * The adapter between Hadoop's objects and the engine. It translates, and the engine decides.
 *
 * <p>Hadoop's objects are the record of what exists. {@code Nodes}, {@code Applications}, {@code
 * Asks} and {@code Containers} change them and note each change in {@code Events}. {@code
 * EngineService} then takes those to the engine in one crossing, and {@code Cluster} applies the
 * decisions. Each part can also describe all that it has, which is how an engine is rebuilt.
 *
 * <p>Unless it says otherwise, everything here runs under the scheduler's write lock. The
 * ResourceManager calls in while it holds the locks of an {@code RMApp} or an {@code RMAppAttempt},
 * so code under the scheduler's lock may use only those of their methods that take no lock.
 */
package frugal.yarn.scheduler;
