import type { Gate } from '../../gate/gate';
import type { ReviewResult } from '../../protocol';
import {
  packetMarkdown,
  readAnswer,
  reviewMarkdown,
  reviewPacket,
  scoreWithCommand,
} from '../../workbench/review';

/** Scores come from the client's model (`answer`) or the policy's command, and from nowhere else. */
export async function review(
  gate: Gate,
  answer: string | undefined,
  signal: AbortSignal,
): Promise<ReviewResult> {
  const { packet, scorer } = await reviewPacket(gate);
  const scores =
    answer === undefined
      ? scorer && (await scoreWithCommand(gate.root, scorer, packet, signal))
      : readAnswer(answer);
  return scores
    ? { markdown: reviewMarkdown(scores, packet.unstaged_files) }
    : { markdown: packetMarkdown(packet), prompt: JSON.stringify(packet) };
}
