/** The node agent's threads, which run in the NodeManager. */
package frugal.yarn.agent;
