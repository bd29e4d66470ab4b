/** The service that runs shards of switches. */
package io.rdmasim.service.fabric;
