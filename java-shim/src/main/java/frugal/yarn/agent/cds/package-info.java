/** The class-data-sharing archive that the node agent keeps for MapReduce containers. */
package frugal.yarn.agent.cds;
