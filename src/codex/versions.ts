/** The versions that the test matrix runs. */
export const TESTED_VERSIONS = ["0.177.3", "0.144.6"];
