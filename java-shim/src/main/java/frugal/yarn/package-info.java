/**
 * The two classes that operators name in their settings. Each joins the parts in the packages
 * below.
 */
package frugal.yarn;
