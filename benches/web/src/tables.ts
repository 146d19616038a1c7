// The results as Markdown.

import { mean, type Result, type Run } from './measure.js';

export interface Row {
  name: string;
  /** One for each engine. Drystone's is the first. */
  results: Result[];
}

function printTable(title: string, columns: string[], rows: Row[], cells: (row: Row) => string[]) {
  console.log(`${title}\n\n| Course | ${columns.join(' | ')} |\n|---|${'--:|'.repeat(columns.length)}`);
  for (const row of rows) console.log(`| \`${row.name}\` | ${cells(row).join(' | ')} |`);
  console.log();
}

function ran(result: Result | undefined): Run | undefined {
  return result && 'failure' in result ? undefined : result;
}

function printTimes(title: string, engines: string[], rows: Row[], summary: (milliseconds: number[]) => number) {
  const time = (result: Result | undefined) => {
    const run = ran(result);
    return run && summary(run.milliseconds);
  };
  const peers = engines.slice(1);
  const lead = ({ results }: Row, peer: number) => {
    const [ours, theirs] = [time(results[0]), time(results[peer + 1])];
    return ours === undefined || theirs === undefined ? undefined : theirs / ours;
  };
  printTable(title, [...engines, ...peers.map((peer) => `Lead over ${peer}`)], rows, (row) => [
    ...row.results.map(time).map((value) => value?.toFixed(value < 1 ? 3 : 1) ?? 'none'),
    ...peers.map((_, peer) => lead(row, peer)?.toFixed(2) ?? 'none'),
  ]);
  for (const [peer, name] of peers.entries()) {
    const leads = rows.flatMap((row) => lead(row, peer) ?? []);
    if (leads.length === 0) continue;
    const geometric = Math.exp(mean(leads.map(Math.log))).toFixed(2);
    console.log(`The geometric mean of the leads over ${name} is ${geometric}, on ${leads.length} of the courses.\n`);
  }
}

function printOutcomes(engines: string[], rows: Row[]) {
  const title = "The bodies' mean distance from their start, and their mean height, in m:";
  const cell = (run: Run | undefined) => (run ? `${run.travel.toFixed(2)}, ${run.height.toFixed(2)}` : 'none');
  printTable(title, engines, rows, ({ results }) => results.map(ran).map(cell));
  for (const { name, results } of rows) {
    for (const [place, result] of results.entries()) {
      if ('failure' in result) console.log(`- ${engines[place]} has no time for \`${name}\`: ${result.failure}`);
    }
  }
}

export function printTables(engines: string[], rows: Row[]) {
  printTimes('The mean step, in ms:', engines, rows, mean);
  printTimes('The worst step, in ms:', engines, rows, (times) => times.reduce((a, b) => Math.max(a, b)));
  printOutcomes(engines, rows);
}
