/** What agents, job hooks and Spark's plugin share to call the ResourceManager's endpoint. */
package frugal.client;
