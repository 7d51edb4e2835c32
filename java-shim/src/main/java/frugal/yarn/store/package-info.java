/** What the ResourceManager writes to disk for Frugal: what is learned, and the container log. */
package frugal.yarn.store;
