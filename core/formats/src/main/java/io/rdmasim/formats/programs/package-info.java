/**
 * The files of real programs: where they are, whether a service may start them, and whether they are still those that a
 * run used. It reads them, and starts none.
 */
package io.rdmasim.formats.programs;
