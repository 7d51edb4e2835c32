/** The engine's and the queues' figures in Hadoop's metrics system. */
package frugal.yarn.metrics;
