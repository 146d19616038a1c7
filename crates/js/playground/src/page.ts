import { DrystoneError } from 'drystone';

const LONGEST_MESSAGE = 600;

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Text is never set as HTML, since some of it comes from the visitor's files. */
export function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

export function showProblem(message: string): void {
  element('problem').hidden = false;
  setText('problem-text', message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message);
}

export function hideProblem(): void {
  element('problem').hidden = true;
}

/** The name of the call that failed is left out, since the visitor did not make it. */
export function messageOf(error: unknown): string {
  if (error instanceof DrystoneError) return [error.field, error.problem].filter(Boolean).join(': ');
  return error instanceof Error ? error.message : String(error);
}
