/**
 * Starts and stops a broker and the services on this machine, for {@code up}, {@code down} and {@code run --cluster}.
 * This package uses {@code kafka}, {@code runtime} and {@code formats}.
 */
package io.rdmasim.runner.cluster;
