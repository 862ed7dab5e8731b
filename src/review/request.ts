import type { ScopeFlags } from "./change/scope.ts";
import type { Severity } from "./core/finding.ts";

export interface Claim {
  id: string;
  as: "fixed" | "held" | "accepted";
  note: string;
}

/** One call of `review`. */
export interface ReviewRequest {
  scope: ScopeFlags;
  intent?: string;
  focus?: string;
  nonGoals?: string;
  tested?: string;
  until?: Severity;
  claims: Claim[];
  images: string[];
  /** Ends the open loop. */
  isNew: boolean;
  /** Goes back to the loop that this conversation was about. */
  conversation?: string;
  reviewer?: string;
  native: boolean;
  runsProofs: boolean;
  dryRun: boolean;
}
