import type { Reviewer } from "../reviewer/index.ts";
import type { ReviewRequest } from "./change/choose.ts";
import type { Look } from "./change/look.ts";
import type { ProofRunner } from "./exchange/proofs.ts";

/** The services that do the work of a round: the reviewers and the proof runner. */
export interface ReviewServices extends ProofRunner {
  /** Returns the reviewer with this name, or the default reviewer if no name is given. */
  reviewer(name: string | undefined): Reviewer;
  canRunCommands(reviewer: string): boolean;
  /** Whether the reviewer was started with the method and the format of a review as its instructions. */
  isInstructed(reviewer: string): boolean;
}

/** Returns the reviewer that the call names, or else the loop's reviewer, or else the default reviewer. */
export function reviewerOfRound(services: ReviewServices, request: ReviewRequest, { loop }: Look): Reviewer {
  return services.reviewer(request.reviewer ?? loop?.place?.reviewer);
}
