/** YAML as a tree of settings that know their line and column. */
package io.rdmasim.formats.yaml;
