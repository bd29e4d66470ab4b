/** The service that runs shards of hosts. */
package io.rdmasim.service.node;
