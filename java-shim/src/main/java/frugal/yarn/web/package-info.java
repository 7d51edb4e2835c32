/** Frugal's endpoint, its page, and its queues in Hadoop's REST API. */
package frugal.yarn.web;
