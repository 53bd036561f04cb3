import type { Adapter } from '../adapter';
import { ava } from './ava';
import { goTest } from './go-test';
import { jest } from './jest';
import { mocha } from './mocha';
import { nodeTest } from './node-test';
import { pytest } from './pytest';
import { vitest } from './vitest';

/** Where a package has equal signs of two runners, the earlier wins. */
export const ADAPTERS: readonly Adapter[] = [vitest, jest, nodeTest, mocha, ava, pytest, goTest];
