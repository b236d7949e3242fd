import type { z } from "zod";

/** `approve` stands for the permission that the flow's request names, which is that unless it names its own. */
export type Right = "view" | "approve" | "administer";

export interface Content {
  /** The types that bodies.ts exports, of which a JSON body is one. */
  json?: string[];
  /** The media types of a body that is not JSON. */
  media?: string[];
}

export interface Answer extends Content {
  means: string;
}

export interface Operation {
  id: string;
  /** Under /api, as in "GET /runs/{id}". */
  route: `${"GET" | "POST" | "PATCH" | "DELETE"} /${string}`;
  summary: string;
  description?: string;
  /** Any one is enough. With none, any valid token is. */
  rights: Right[];
  /** What the route parses its query with. */
  query?: z.ZodObject;
  /** What it parses its body with, or else what the body is. */
  body?: z.ZodObject | Content;
  /** The body may be left out. */
  bodyOptional?: true;
  /** By name: what its path's parts, its query and its body's fields mean. */
  fields?: Record<string, string>;
  /** By status. A text alone is an error's meaning. Those that every route has are added. */
  answers: Record<number, Answer | string>;
}

export const json = (means: string, ...types: string[]): Answer => ({ means, json: types });
