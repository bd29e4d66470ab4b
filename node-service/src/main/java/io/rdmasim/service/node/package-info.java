/**
 * The service that runs shards of hosts. It uses {@code service} and {@code kafka}.
 */
package io.rdmasim.service.node;
