/**
 * The plugin that tells the scheduler of a Spark application's stages. It runs in the driver, needs
 * no native library and decides nothing.
 */
package frugal.spark;
