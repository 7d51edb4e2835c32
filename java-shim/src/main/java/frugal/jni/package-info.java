/** The native library, and the batches of events and decisions that cross to and from it. */
package frugal.jni;
