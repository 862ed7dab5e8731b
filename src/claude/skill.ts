import EXITS from "../../skill/references/exit-codes.md" with { type: "text" };
import HANDOFF from "../../skill/references/hand-off.md" with { type: "text" };
import PLANNING from "../../skill/references/independent-planning.md" with { type: "text" };
import SKILL from "../../skill/SKILL.md" with { type: "text" };

/** The embedded skill, by path within its folder. */
export const SKILL_FILES: Record<string, string> = {
  "SKILL.md": SKILL,
  "references/exit-codes.md": EXITS,
  "references/hand-off.md": HANDOFF,
  "references/independent-planning.md": PLANNING,
};

export const EXECUTABLE = "scripts/codex-pane";
