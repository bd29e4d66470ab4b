/** Two apps that use only {@code io.rdmasim.api}, as a user would write them. */
package io.rdmasim.example;
