CREATE TABLE "listings" (
	"pool" text PRIMARY KEY NOT NULL,
	"latest" jsonb NOT NULL
);
