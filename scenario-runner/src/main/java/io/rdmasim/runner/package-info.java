/** The entry point of the {@code rdmasim} command and of the server. */
package io.rdmasim.runner;
