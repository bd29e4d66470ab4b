/**
 * YAML as a tree of settings that know their lines, and the changes that {@code --set} makes to that tree. It may use
 * the helpers of {@code formats}, and knows nothing of what the keys mean.
 */
package io.rdmasim.formats.yaml;
