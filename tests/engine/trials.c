#include "trials.h"

#include <stdlib.h>

#define ARTICLES 8

static const Trial *all_trials;
static Article *articles;
static int article_count;

Frame *article_frame(const Article *article, int number)
{
    return frame_copy(article->fresh[number % FRESH_FRAMES]);
}

double article_gain(const Article *article, double least, double contrasts)
{
    return 1 / (1 + least + contrasts * article->contrast);
}

static const char *wanted_articles(void)
{
    return g_getenv("FABRICINSPECT_TEST_ARTICLES");
}

static void weave_articles(void)
{
    g_autoptr(Rig) rig = rig_new(NULL);

    article_count = wanted_articles() ? (int)strtol(wanted_articles(), NULL, 10) : ARTICLES;
    articles = g_new(Article, article_count);
    for (int number = 0; number < article_count; number++) {
        Article *article = &articles[number];
        *article = (Article){number, cloth_number(number, WIDTH, HEIGHT)};
        for (int i = 0; i < LEARNT_FRAMES; i++)
            article->learnt[i] = frame_weave(&article->cloth, i);
        for (int i = 0; i < FRESH_FRAMES; i++)
            article->fresh[i] = frame_weave(&article->cloth, LEARNT_FRAMES + i);
        article->recipe = rig_learn(rig, article->learnt, LEARNT_FRAMES);
        article->level = frame_level(article->learnt[0], frame_box(article->learnt[0]));
        article->contrast = frame_contrast(article->learnt[0], (FabBox){128, 64, 128, 128});
    }
}

START_TEST(trial_passes_on_most_articles)
{
    const Trial *trial = &all_trials[_i / 2];
    const Ways way = _i % 2 ? WITHOUT_RECIPE : WITH_RECIPE;
    g_autoptr(GString) failures = g_string_new(NULL);
    int failed = 0;

    for (int i = 0; i < article_count && trial->ways & way; i++) {
        g_autoptr(Rig) rig = rig_new(way == WITH_RECIPE ? articles[i].recipe : NULL);
        if (!trial->passes(&articles[i], rig, trial->variant)) {
            g_string_append_printf(failures, " %d", i);
            failed++;
        }
    }
    g_autofree char *outcome = g_strdup_printf(
        "%s, %s recipe: fails on %d of %d articles:%s", trial->name,
        way == WITH_RECIPE ? "with a" : "with no", failed, article_count, failures->str);
    if (wanted_articles() && trial->ways & way)
        g_print("%s\n", outcome);
    ck_assert_msg(4 * failed <= article_count, "%s", outcome);
}
END_TEST

void add_trials(TCase *tests, const Trial *trials, int count)
{
    all_trials = trials;
    tcase_add_unchecked_fixture(tests, weave_articles, NULL);
    tcase_add_loop_test(tests, trial_passes_on_most_articles, 0, 2 * count);
}
