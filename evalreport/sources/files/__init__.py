"""From a config's paths and URLs to the files that they name, on this machine or in a store."""
