/** The operator's settings: gathered here, and interpreted by the library. */
package frugal.yarn.conf;
