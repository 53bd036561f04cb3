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
  if (answer !== undefined) return { markdown: reviewMarkdown(readAnswer(answer)) };
  const { packet, scorer } = await reviewPacket(gate);
  if (!scorer) return { markdown: packetMarkdown(packet), prompt: JSON.stringify(packet) };
  const scores = await scoreWithCommand(gate.root, scorer, packet, signal);
  return { markdown: reviewMarkdown(scores) };
}
