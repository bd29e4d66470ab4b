/** The one Kafka broker that {@code rdmasim up} starts. */
package io.rdmasim.broker;
