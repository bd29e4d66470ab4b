/** Runs a scenario on the threads of one process. Internal. */
package io.rdmasim.local;
