#include "trials.h"

#include <stdlib.h>

#define ARTICLES 8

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

static void weave_articles(void)
{
    g_autoptr(Rig) rig = rig_new(NULL);
    const char *wanted = g_getenv("FABRICINSPECT_TEST_ARTICLES");

    article_count = wanted ? (int)strtol(wanted, NULL, 10) : ARTICLES;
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

typedef struct {
    const Trial *trial;
    Ways way;
} Case;

static GArray *cases;

START_TEST(trial_passes_on_every_article)
{
    const Case the = g_array_index(cases, Case, _i);
    g_autoptr(GString) failures = g_string_new(NULL);

    for (int i = 0; i < article_count; i++) {
        if (the.trial->ways & ON_PLAIN && articles[i].cloth.weave == FAB_WEAVE_PATTERNED)
            continue;
        g_autoptr(Rig) rig = rig_new(the.way == WITH_RECIPE ? articles[i].recipe : NULL);
        if (!the.trial->passes(&articles[i], rig, the.trial->variant))
            g_string_append_printf(failures, " %d", i);
    }
    ck_assert_msg(failures->len == 0, "%s, with %s recipe, fails on the articles%s",
                  the.trial->name, the.way == WITH_RECIPE ? "a" : "no", failures->str);
}
END_TEST

void add_trials(TCase *tests, const Trial *trials, int count)
{
    cases = g_array_new(FALSE, FALSE, sizeof(Case));
    for (int i = 0; i < count; i++)
        for (Ways way = WITH_RECIPE; way <= WITHOUT_RECIPE; way++)
            if (trials[i].ways & way)
                g_array_append_vals(cases, &(Case){&trials[i], way}, 1);
    tcase_add_unchecked_fixture(tests, weave_articles, NULL);
    tcase_add_loop_test(tests, trial_passes_on_every_article, 0, (int)cases->len);
}
