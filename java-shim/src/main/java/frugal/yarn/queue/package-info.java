/** The queue tree as Hadoop sees it, and what is checked before a submission is stored. */
package frugal.yarn.queue;
