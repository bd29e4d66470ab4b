/** The REST routes that start, watch, steer and read runs. */
package io.rdmasim.runner.server;
