/** The entry point of the {@code rdmasim} command. It uses only {@code cli}. */
package io.rdmasim.runner;
