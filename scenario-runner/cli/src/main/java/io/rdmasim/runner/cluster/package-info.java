/** Starts and stops a broker and the services on this machine, for {@code up}, {@code down} and {@code run --cluster}. */
package io.rdmasim.runner.cluster;
