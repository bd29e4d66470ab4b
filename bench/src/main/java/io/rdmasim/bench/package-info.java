/** Benchmarks, each of which times the packaged product beside a peer on equal work. */
package io.rdmasim.bench;
