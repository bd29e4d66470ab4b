/** Runs a scenario on the threads of one process. Internal: tests use {@link io.rdmasim.testing.TestFabric}. */
package io.rdmasim.local;
